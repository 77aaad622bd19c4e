- vars:
    question: Is Oslo in Norway?
  assert:
    - type: equals
      value: "Yes"
