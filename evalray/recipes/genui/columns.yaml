# What each column means. docs/reference/generate.py makes the reference from this file.

genui_episodes:
  about: One row for each dialogue.
  columns:
    domain: Its name
    goal: What the user wants
    reference: The reference call, as JSON
    withheld: Its arguments that the request leaves open
    answers: What the user submitted or said, in order
    actions: Each action that the agent tried, with its refusal, as JSON
    success: Whether the score is 100
    lenient: 'The same, by the lenient comparison, which ignores generated ids and the order of unordered
      lists'
    failure: '`no_valid_interaction` (no answer reached the agent), `wrong_tool` or `wrong_arguments`'
    detail: Its cause, in words
    difference: A JSON list of `path`, `expected` and `found`
    lenient_difference: What is left of it by the lenient comparison
    agent_turns: The Tool Agent's replies
    dialogue_rounds: The user's answers

genui_forms:
  about: One row for each form that the coder wrote.
  columns:
    round: From 1
    brief: What the coder was given
    source: The component
    screenshot: The digest of its first screen
    rung: 'The first that fits, with its reward: `no_code` (0), `wrong_format` (0.02), `incomplete` (0.05),
      `unknown_icon` (0.05 to 0.10, by the share of icons that exist), `does_not_render` (0.10),
      `nearly_empty` (0.15) or `rendered`'
    reward: '0 to 1. A rendered form gets 0.20 + 0.80 × `quality` × (1 − 0.5 × `defect_share`), or NULL
      without `judge=`'
    quality: 'The judge''s weighted rating on `recipe.reward.rubric`, 0 to 1'
    defect_share: 'The share of its controls that have no accessible name'
    ratings: The judge's rating and reason for each criterion, as JSON
    detail: What is wrong with the form
    submission: The JSON that it sent

genui_conversations:
  about: One row for each conversation of the Tool Agent or the coder.
  columns:
    role: '`tool_agent` or `coder`'
    round: The coder's round
    called_model: The model in that role
    messages: The conversation without reasoning, as a JSON list of `role` and `content`

genui_sft:
  about: The conversations of successful episodes, less any form that was not submitted.
  columns:
    role: '`tool_agent` or `coder`'
    round: The coder's round
    called_model: The model in that role
    messages: One training example

genui_story:
  about: What `evalray explain` prints about an episode.
  columns:
    section: '`Dialogue` or `Forms`'
    lines: A list of `label` and `text`
    why_no_replay: Why `--replay` cannot repeat the sample

genui_summary:
  about: Success rates by model.
  columns:
    rubric: '`genui` or `genui_text`'
    k: Samples for each task
    tasks: Tasks whose samples all have a result. The figures are over these
    tasks_left_out: The others
    pass_at_k: The percentage of tasks that any sample solved
    avg_at_k: The percentage of samples that succeeded
    lenient_pass_at_k: '`pass_at_k` by the lenient comparison'
    lenient_avg_at_k: '`avg_at_k` by the lenient comparison'
    agent_turns: The mean, failures included
    dialogue_rounds: The mean, failures included

genui_failures:
  about: Failed dialogues by class.
  columns:
    failure: The class
    samples: How many
    share: Of the model's failures, 0 to 1
