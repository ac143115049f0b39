placement: {levels: [leaf, pod, core]}
