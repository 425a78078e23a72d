foreach folder : ['video', 'samples', 'tensor']
  subdir(folder)
endforeach
