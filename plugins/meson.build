plugin_include = [include_directories('.'), lib_include]

foreach part : ['controller', 'select', 'topology', 'job_submit', 'spank']
  subdir(part)
endforeach
