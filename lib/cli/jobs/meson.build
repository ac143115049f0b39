job_command_sources = files('commands.cpp')
job_command_dependencies = []
