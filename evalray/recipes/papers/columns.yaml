# What each column means. docs/reference/generate.py makes the reference from this file.

paper_rates:
  about: One row for each model and rubric. Rates are from 0 to 1.
  columns:
    rubric: '`iwebgen` or `iwebgen+reference`'
    apps, mean_score: Samples that have a score, failed ones included, and their mean
    built_at_once: The share that built with no repair round
    built: The share that built in the end
    apps_mutating, apps_responding: The share in which some control counts by each rule. The first is the paper's
      equation
    controls: Controls tried, in all the apps that ran to the end
    controls_mutating, controls_responding: The share of those that count by each rule

controls:
  about: One row for each control that the sweep tried.
  columns:
    control, action: The element, and what was done to it
    mutated, responded: 'By the paper''s rule, a `MutationObserver` fired within 0.5 s. That misses a canvas, and credits
      an idle animation and any React slider. By ours, the page differs from what it would have
      become without the move'
    steps: Its tries

specifications:
  about: One row for each task, in the shape that `tasks=` reads.
  columns:
    written_by: The model that wrote it, or NULL
    title, summary, mechanisms, state, modules, interactions: 'The specification, of at most 20,000 characters. `mechanisms` and `state` are sentences. It has
      1 to 10 modules, each with `name` and `content`, and 3 to 10 interactions, each with
      `module`, `control` and `effect`'

paper_specifications:
  about: One row for each sample.
  columns:
    source: '`pdf`, `prose` or `given`'
    written_by, specification: The model that wrote it, and the specification as JSON
    characters, characters_read: The length of the paper, and of what its writer was sent
    pages_seen: Pages sent as pictures

build_repairs:
  about: One row for each round of build repair.
  columns:
    block: In `papervoyager`, the block's number
    round: From 1
    log, before: The log that the model was sent, and the digest in `contents` of the source
    built: Whether its reply built

variants:
  about: One row for each variant of a PaperVoyager block.
  columns:
    block, name: The block's number and label
    variant, temperature: Its number, and the temperature that was asked for
    built, reason: Whether it built, and why it could not be ranked
    controls, responding: Controls tried, and those that responded
    yes, yes_from: The probability of "yes", from `logprobs` or `stated`
    merit, chosen: 'The mean of `yes` and the share of controls that respond, times 0.6 after an uncaught error; and
      whether it is in the app'
    answer, screenshot: Digests in `contents` and `screenshots`
