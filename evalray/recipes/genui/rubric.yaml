# The first criterion outweighs the others, so that a form which cannot do its task gets a reward under 0.5.
- name: works
  weight: 14
  text: >-
    Trace each argument of the action from its control to submitData. Give 10 if all that the user could want under
    this request can be entered and arrives unchanged, with the right ids. Give 0 if an open argument is missing, is
    fixed in the code, takes one value where several are possible, or is altered on the way.
- name: records
  weight: 3
  text: It shows the records that the user needs in order to choose, truly, and in words that a customer knows.
- name: controls
  weight: 1
  text: Each control suits its argument. A closed set is chosen from, not typed.
- name: known
  weight: 1
  text: What is known already is filled in and locked, and is not asked again.
- name: clarity
  weight: 2
  text: The form is short and tidy, its labels are clear, and it is plain how to submit it.
