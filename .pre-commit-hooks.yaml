- id: ckit-lint
  name: ckit lint
  description: Check skills, CLAUDE.md and AGENTS.md against the code and the hardware
  entry: ckit lint
  language: system
  pass_filenames: false
  always_run: true
