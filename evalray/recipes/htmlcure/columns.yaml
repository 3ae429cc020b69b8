# What each column means. docs/reference/generate.py makes the reference from this file.

repair_lift:
  about: What each repair operator gained.
  columns:
    model, rubric, band, operator: The group
    candidates, evaluated, refused, accepted: Replies; those with a score; those refused; those kept
    mean_lift: A candidate's score less its parent's. This and the rates are over all evaluated candidates, refused
      or not
    improved_rate: The share that scored above their parent
    catastrophe_rate: The share that scored 10 points or more below it

repair_gain:
  about: A repair that has stopped keeps its checkpoint, so every round's means are over the same samples.
  columns:
    model, rubric, round: The group
    samples, active, improved: All samples; those that ran this round; those that got a new checkpoint in it
    mean_score, gain: The checkpoints' mean after the round, and its rise
    held_out, held_out_gain: The same for the held-out checks
