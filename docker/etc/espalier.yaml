placement: {levels: [leaf, pod, core]}
memory: {on_oom: job}
