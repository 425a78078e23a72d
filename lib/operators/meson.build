lib_resources += ['operators/standard.msdag']

foreach folder : ['anywhere', 'image', 'signal', 'user']
  subdir(folder)
endforeach
