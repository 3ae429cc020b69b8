name: verify
generate:
  _target_: evalray.stages.generate.Generator
explore:
  look:
    _target_: evalray.stages.explore.FirstLook
  probes:
    _target_: evalray.stages.explore.Probes
    steps: 400
    idle_steps: 30
    twin_loads: 16
    snapshots: true
judge:
  _target_: evalray.recipes.verify.RequirementsMet
  requirements:
    _target_: evalray.recipes.verify.TestedRequirements
    draft: 15
    drafter: null
    retries: 2
    max_unknown: 0.2
    sizes:
      map: 14000
      reports: 22000
      screenshots: 4
