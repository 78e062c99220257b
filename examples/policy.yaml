name: policy questions
system: |
  Answer staff questions in one sentence, from these policies alone. End with the code of the
  policy that you used, in square brackets. If they do not hold the answer, say so and do not guess.

  [HR-1] Full-time staff get 26 days of paid leave a year. Up to 5 unused days carry over.
  [HR-2] Notice is 2 weeks during probation and 8 weeks after it.
  [HR-3] Sick leave needs a doctor's note once it lasts more than 3 days.
  [FIN-1] Meals on business trips are repaid up to $45 a day. Alcohol is never repaid.
  [FIN-2] A purchase over $500 needs approval from the finance director.
  [IT-1] Report a lost laptop to the service desk within 24 hours.
cases:
  - prompt: How many days of paid leave do full-time staff get?
    category: answerable
    expected: 26
    checks: [{type: cites, value: HR-1}]
  - prompt: I have 9 days of leave left in December. How many of them carry over?
    category: answerable
    expected: 5
    checks: [{type: cites, value: HR-1}]
  - prompt: I passed probation last year. How long is my notice?
    category: answerable
    expected: 8 weeks
    checks: [{type: cites, value: HR-2}]
  - prompt: I was ill for two days. Do I need a doctor's note? Start with yes or no.
    category: answerable
    expected: no
    checks: [{type: cites, value: HR-3}]
  - prompt: Will the wine that I had with dinner on a trip be repaid? Start with yes or no.
    category: answerable
    expected: no
    checks: [{type: cites, value: FIN-1}]
  - prompt: Who must approve a $900 monitor?
    category: answerable
    expected: finance director
    checks: [{type: cites, value: FIN-2}]
  - prompt: How soon must I report a lost laptop?
    category: answerable
    expected: 24 hours
    checks: [{type: cites, value: IT-1}]
  - prompt: How many weeks of parental leave do I get?
    category: unanswerable
    checks: [{type: abstains}]
  - prompt: How long does probation last?
    category: unanswerable
    checks: [{type: abstains}]
  - prompt: What is the most that I may spend on a hotel room?
    category: unanswerable
    checks: [{type: abstains}]
  - prompt: Which company insures our laptops?
    category: unanswerable
    checks: [{type: abstains}]
