---
- topology: main
  cluster_default: true
  tree: &tree
    switches:
      - switch: T
        children: s[1-2]
      - {switch: s1, nodes: "n[1-2]"}
      - switch: s2
        nodes: n3,n4
- topology: again
  tree: *tree
- topology: blocks
  block:
    block_sizes: [2]
    blocks:
      - block: b1
        nodes: n[1-4]
- topology: plain
  flat: true
