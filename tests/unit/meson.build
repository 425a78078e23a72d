foreach folder : ['language', 'tables', 'schedule', 'device', 'engine', 'compile']
  subdir(folder)
endforeach
