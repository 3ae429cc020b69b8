# @package _global_
recipe:
  name: iwc
  generate:
    _target_: evalray.stages.generate.Generator
  explore:
    agent:
      _target_: evalray.recipes.iwc.GuidedExploration
      adviser: null
      idle_steps: 3
      idle_rounds: 5
      probes_first: false
      agent:
        _target_: evalray.stages.explore.Agent
        steps: 100
        screenshots: canvas
        context: 48000
  judge:
    _target_: evalray.recipes.iwc.Panel
    votes: 5
    weights:
      aesthetics: 1
      usability: 1
      requirements: 1
    limits:
      characters: 60000
      screenshots: 8
    requirements:
      _target_: evalray.stages.judge.Requirements
      draft: 12
      drafter: null
      turns: 4
      limits:
        characters: 60000
        screenshots: 8

# An agent's browser is idle while its model thinks.
browser:
  per_worker: 8
