job_library = static_library('espalier-job',
  'comment.cpp', 'levels.cpp', 'memory_facts.cpp', 'memory_options.cpp', 'options.cpp',
  'options_text.cpp', 'placement_options.cpp', 'record.cpp', 'slices.cpp', 'span.cpp',
  'summary.cpp', 'wait.cpp',
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: fmt,
  pic: true)

# Apart from the rest, which goes whole into the policy's shared object.
accounting_library = static_library('espalier-accounting',
  'accounting/note.cpp', 'accounting/outbox.cpp', 'accounting/row_writes.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  override_options: ['optimization=1'],
  pic: true)
