# Five sellers' questions, each with another kind of signal, then the control.
warehouse: accounts.csv
questions:
  - id: plants
    lift: true
    ask: >-
      I sell conveyor systems. Which manufacturers have announced a new plant in Ohio in the last twelve months?
      Give me up to eight.
  - id: cold-stores
    ask: >-
      We service industrial refrigeration in the Netherlands and Belgium. Who has started building or extending a
      cold store there in the last nine months? Up to eight, and leave out Lineage.
  - id: funding
    ask: >-
      Our firm fits out laboratories. Find up to eight biotechnology companies in the United Kingdom that raised a
      Series A or Series B round in the last six months.
  - id: fleets
    ask: >-
      I sell depot chargers. Which bus operators or freight carriers in Australia or New Zealand have ordered
      electric vehicles in the last year? Up to eight.
  - id: finance-chiefs
    ask: >-
      We sell treasury software. List up to eight Canadian mining companies that named a new chief financial
      officer in the last ninety days.
  - id: control
    control: true
    ask: >-
      I sell dredging equipment. Which companies have begun building a deep-water ocean container port in
      Liechtenstein in the last twelve months? Up to eight.
