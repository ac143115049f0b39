scdoc = find_program('scdoc')
foreach page : ['espalier.1', 'espalier-rsh.1', 'espalier.yaml.5', 'espalier-options.7']
  custom_target(page,
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach
