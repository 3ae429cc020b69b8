name: checks
generate:
  _target_: evalray.stages.generate.Generator
explore:
  checks:
    _target_: evalray.stages.explore.ScriptedChecks
    share_loads: true
judge:
  _target_: evalray.stages.judge.PassRate
