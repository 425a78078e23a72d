subdir('paper')
