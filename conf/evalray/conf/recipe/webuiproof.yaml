# @package _global_
recipe:
  name: webuiproof
  generate:
    _target_: evalray.stages.generate.Generator
  explore:
    tests:
      _target_: evalray.recipes.webuiproof.ProseTests
      save_checks: true
      agent:
        _target_: evalray.stages.explore.Agent
        steps: 15
        screenshots: always
        context: 48000
  judge:
    _target_: evalray.recipes.webuiproof.ProseAccuracy
    limits:
      characters: 60000
      screenshots: 4

# An agent's browser is idle while its model thinks.
browser:
  per_worker: 8
  app_deadline: 1800 # for some 20 tests of 15 steps
