spank_parts += files('hooks.cpp')
spank_dependencies += []
