foreach folder : ['language', 'tables', 'schedule', 'device', 'engine']
  subdir(folder)
endforeach
