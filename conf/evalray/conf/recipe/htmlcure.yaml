defaults:
  - probe
  - _self_

name: htmlcure
explore:
  probes:
    snapshots: true
judge:
  requirements:
    _target_: evalray.stages.judge.Requirements
    draft: 12
    drafter: null
    turns: 4
repair:
  _target_: evalray.recipes.htmlcure.RepairLoop
  bands:
    low:
      start: 0
      operators: [rewrite]
      keep_checks: false
      max_change: 1
      min_gain: 2
      patience: 3
    middle:
      start: 40
      operators: [fix_errors, fix_gameplay, fix_interaction, add_features]
      keep_checks: true
      max_change: 1
      min_gain: 2
      patience: 3
    high:
      start: 80
      operators: [refine]
      keep_checks: true
      max_change: 0.3
      min_gain: 1
      patience: 2
  candidates: 2
  rounds: 8
  target: 97
  weights: ${..judge.weights}
  penalties:
    functionality: 3
    interaction: 3
    rendering: 2
    visual_design: 2
  held_out: 0.3
  seed: ${seed}
  keyframes: 4
  max_source: 200000
