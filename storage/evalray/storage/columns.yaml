# What each column means. docs/reference/generate.py makes the reference from this file.

samples:
  about: One row for each planned sample.
  columns:
    outcome: '`scored`; the app''s fault: `no_app`, `build_failed`, `app_hung`, `app_crashed`; or not the app''s:
      `unsupported`, `harness_fault`, `pending`'
    reason: Why it was not scored, or that a scored page was taken from the model's reasoning
    score: 0 to 100. It is 0 for the app's fault, and NULL for a fault that is not the app's
    rubric: The scale of the score. Do not average two rubrics
    function_coverage, statement_coverage: The share of the app's own code that ran, 0 to 1
    degraded: The app wanted a script that could not be supplied
    cut_off: The answer ended in the middle of the page
    real_time: 'What ran on a clock that evalray does not control, so that the result may vary: a `worker`, a
      `server`, an `import`, an `async script` that the page added, a sandboxed or cross-origin
      `frame`, playing `media`, an `audio` analyser, a meta `refresh`, `unfinished work`,
      `endless tasks`, or the `deadline` of an app that hung or crashed'
    screenshot: The digest of the first screenshot
    entry: 'Where a visit starts: a file of the app or, for a built project, a folder'
    browser: Its version and kind
    seconds, finished_at: Wall time, waiting included, and when the row was saved

tasks:
  about: One row for each task.
  columns:
    prompt, system_prompt, criteria, has_interaction, category, difficulty, language, tags: As in [inputs](inputs.md)
    test_cases, prose_tests, checklist: In canonical form, as JSON
    install_command, start_command: The task's own, for a [back end](back-ends.md)

answers:
  about: What the model wrote.
  columns:
    text, reasoning, finish_reason: The raw answer. The text is empty for one that was given as files

files:
  about: The files of the app that was found in the answer. After a failed build, those of an answer that was given
    as files.
  columns:
    path, bytes: Its place in the app, and its size
    digest: Its key in `contents`

built_files:
  about: What the build of a project made. Its source is in `files`.
  columns:
    path, bytes, digest: As in `files`

steps:
  about: One row for each action that evalray or an agent took in the app.
  columns:
    step: Its number in the trace, which other tables cite
    episode: '`load`, a check''s id or a probe''s name'
    action, target, detail: What was done, to what, and how
    outline_name: A probe's target as [the outline](agent.md#what-the-model-sees) names it, with its row. NULL where
      no outlines are kept
    replay: 'A probe''s move in JSON, for [exported tests](playwright.md#findings-as-tests): its `selector`, `value`,
      `option` and `ms`, how often it had been made (`turn`), and the step that it came `after`'
    time_ms: Page time since the load
    effect: What the action caused; empty for nothing
    previous_state, state: 'The page''s state before and after. For an agent, that is its address, its text without numbers
      and its kinds of control'
    screenshot, dom: Keys in `screenshots` and `doms`
    mutated: Whether a `MutationObserver` fired after the action. NULL outside the recipes `iwebgen` and `papervoyager`
    keyframe: The screenshot is one of those that sum up the trace

checks:
  about: One row for each scripted check or Playwright test.
  columns:
    check_id, name, weight: From the task, or from its [Playwright file](playwright.md#run-your-tests)
    passed, step: The verdict, and the trace step that decided it
    failed_at, action: The failing step's position in the check, from 1, and its action
    expected, found, screenshot: The evidence of a failure

findings:
  about: One row for each fault that was seen in an app.
  columns:
    kind, detail: The defect, such as `uncaught_error` or `dead_control`, and a description
    step, element, screenshot: Where it was seen
    file, line, source: The place in the app's code, and that line's text
    law, screenshot_before, reproduction: 'For a `wrong_result`: the [law](laws.md) that it breaks, the page before
      the wrong step, and [the steps and the expectation](laws.md#the-report) as JSON'
    number: Its place among the sample's findings and consequences

consequences:
  about: Findings that [follow from another](scoring.md#one-cause-one-finding).
  columns:
    kind, detail, step, element, screenshot, file, line, source, law, screenshot_before, reproduction, number: As
      in `findings`
    cause: The `number` of the finding that it follows from

logs:
  about: What the page and its server logged.
  columns:
    kind: A console level, `exception`, `server`, `no_route`, `refused`, `shader`, `nan`, `dialog`, `download`,
      `window`, `device`, `exit`, `test_fault`, or `limit` where only a part of a large app was studied
    step, text, file, line: When, what and from where

requests:
  about: What the page asked for, and what it got.
  columns:
    step, url, kind: When it was asked for, the address and the resource type
    source: '`app`; an npm `package`; the `cdn` itself; a neutral `stand_in`; `not_found`, as on the real
      host; `unavailable`, since evalray cannot supply it; or `altered`, so that it fails its
      `integrity` attribute. See [assets](assets.md)'
    status, detail: The HTTP status, and what was served or why nothing was

coverage:
  about: How much of each file's code ran.
  columns:
    file: One of the app's files
    functions, functions_run, statements, statements_run: Counts
    lines_not_run, functions_not_run: Lists of line numbers, and of `name:line`

measurements:
  about: Numbers that activities measured.
  columns:
    name, value: 'A number that an activity measured. `look`: `has_doctype` and the other marks of code quality,
      0 or 1. `probes`: `moves`, `states`, `loops` (whether one ran), `responses` (moves with an effect), `uses`
      (those less hovers and scrolls), `controls_tried`, `controls_working` and `controls_failing`.
      `iwc`: `hints` and `hints_unusable`. `iwebgen`: `sweep_controls`, `sweep_mutating`, `sweep_responding`,
      `sweep_screens` and `sweep_untried`'

dimensions:
  about: The parts of each score.
  columns:
    dimension, value, note: One part of the rubric, its value from 0 to 1, and the evidence for it. `usable` is
      the factor on the total

rulings:
  about: A model's answer on each criterion, prose test or checklist item.
  columns:
    criterion_id, criterion, category, weight: What was asked
    model_written: A model drafted the criterion
    value: 0 to 1; NULL where no answer with real evidence was given
    reason, steps: The answer's words, and the steps that it cites

model_calls:
  about: The calls behind a sample. A reused call appears for each sample and run that uses it, so a sum of costs
    can be more than was paid.
  columns:
    role, called_model: Why it was called, and its configured name
    parameters: As sent, without the messages, as JSON
    text, reasoning, finish_reason: The reply
    logprobs: The likely choices for its first tokens, as JSON, where they were asked for
    prompt_tokens, completion_tokens, reasoning_tokens, cost, seconds: See [models](models.md)

summary:
  about: The latest run, as `evalray run` prints it.
  columns:
    model, rubric: One row for each pair
    mean_score: Over the samples that are scored or failed
    planned, scored, failed, unsupported, harness_faults, pending, degraded: Counts of samples. Failed means the
      app's fault
    median_coverage: Of functions
    cut_off: 'Samples whose answer was cut off: `samples.cut_off`, or a `finish_reason` of `length` or `max_tokens`.
      They also count under their outcome'

usage:
  about: Tokens and cost of the calls behind the samples.
  columns:
    model, role, called_model: One row for each model under test, role and model in that role
    samples, calls: Counts
    prompt_tokens, completion_tokens, cost: Sums; NULL if any call lacks the figure

runs:
  about: One row for each run in the store.
  columns:
    run_id, latest: Its id, and whether the tables show it
    started_at, resumed_at: Its first and last start
    start_order: Its place among the runs by last start, from 1, whatever the clocks said
    version: 'The version of the scoring rules: the release, and a digest of the code'
    config: The last start's settings as JSON, without any `base_url` or `api_key_env`

screenshots:
  about: Pictures, by digest.
  columns:
    digest, jpeg: Filter or join on the digest, or every picture is read

doms:
  about: Stored pages, by digest.
  columns:
    digest, html: The page as it was at a step

transitions:
  about: 'The state graph of the probes'' walk: one edge for each distinct move between two states.'
  columns:
    previous_state, state: The edge's ends, as in `steps`
    action, target: The move
    step: Where it was first made
    times: How often it was made

contents:
  about: The apps' files, by digest.
  columns:
    digest, data: The bytes of an app's file. `decode(data)` gives text

episodes:
  about: One row for each mission of an agent, and for each run of a written test.
  columns:
    episode: 'As in `steps`: `explore`, or a prose test''s id'
    first_step, last_step: Its span in `steps`
    ended: '`finished`, `out of steps`, `kept failing`, or the recipe''s own word, such as `nothing new`'
    flagged: Whether the agent kept failing, so that the evidence stops short
    answer: A prose test's `YES`, `PARTIAL` or `NO`, if the agent gave one
    reason: The agent's closing words or, if flagged, what was wrong with its last reply
    steps: The steps that its answer cites
    saved_check: The episode as a [scripted check](recipes/webuiproof.md#saved-checks), in JSON
    test: The written test that it carried out, in JSON

spending:
  about: What the run has paid for. Rows are added as the run goes on, so sum them to get a total. A run prints
    the totals by role when it ends. Unlike [`usage`](reference/tables.md#usage), this view includes pings and the
    calls of samples with no result, and leaves out replies that were reused.
  columns:
    called_model: The model's name
    role: As in `model_calls`, or `ping`
    calls: Answered requests
    prompt_tokens: 'The server''s count. If it gives none, an estimate: one token for every 3 bytes, and 1,200 for
      an image'
    completion_tokens: Likewise, with the reasoning
    cost: NULL without prices

rounds:
  about: One row for each candidate, and one for the first answer.
  columns:
    round, candidate: Round 0 is the first answer. Candidates count from 0
    band, operator: 'The parent''s band, and what was asked for: `rewrite`; `fix_errors`, `fix_gameplay` or
      `fix_interaction`, for such findings; `add_features`, for a failed check or criterion; or
      `refine`, for the weakest dimension'
    form: '`patch` or `whole`'
    answer: The digest in `contents` of the whole answer as text, with patches applied. NULL if the reply gave nothing
      to run
    parent: The `answer` of the checkpoint that it was made from
    page: The digest of its entry page
    outcome, score, degraded, cut_off, screenshot: As in `samples`
    score_before: The parent's score
    composite: 'What the choice went by: the total, less each dimension''s drop times its penalty, without the
      held-out checks'
    held_out: The weighted pass rate of the held-out checks, from 0 to 100
    refusal, reason: 'Why it was refused, or why it has no score. The reply was unusable: `bad_patch`, `no_candidate`,
      `no_change`, `cut_off`. It cannot be run here: `unsupported`, `degraded`. It broke its
      band''s rule: `lost_check`, `too_broad`. It hid a fault: `removed_feature`,
      `swallowed_error`, `made_up_value`, or `fitted_check`, which writes a check''s expected
      number into the source'
    accepted: Whether it became the checkpoint. These rows are the lineage
    best: Whether it is the sample's result

repairs:
  about: One row for each sample.
  columns:
    repairer: The model
    band, score_before: Of the first answer
    score, best_round: Of the best checkpoint
    rounds, stop: 'How many rounds ran, and why no more did: `target`, `plateau`, `max_rounds`, `kept` (the band
      has no operators), `too_long` (over `max_source`) or `no_prompt`'
    held_out_checks: The ids of the hidden checks
    held_out_before, held_out: Their pass rate for the first answer and for the best checkpoint
