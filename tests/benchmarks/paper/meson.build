benchmark('scheduler-scaling', executable('scaling', 'scaling.c', dependencies: msdag_dep),
  timeout: 120)
