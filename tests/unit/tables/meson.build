test('tables', executable('test-tables', 'tables.c', dependencies: msdag_dep), suite: 'unit',
  protocol: 'tap')
