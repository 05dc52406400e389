# What keeps the server going. Every trigger ends in a message to direct:run (run.yaml).
# These use `scheduler`, whose thread outlives an Error; that of `timer` does not.

# One route is made from this for each job file that has a schedule.
- routeTemplate:
    id: schedule
    parameters:
      - name: trigger
      - name: cron
      - name: zone
    from:
      # Instruction 2 has Quartz pass over a missed firing, which `catch-up` makes up.
      uri: "quartz://tranche/{{trigger}}?cron=RAW({{cron}})&trigger.timeZone=RAW({{zone}})&trigger.misfireInstruction=2"
      steps:
        - setHeader: {name: trigger, constant: "{{trigger}}"}
        - bean: {ref: schedules, method: fire}

- route:
    id: catch-up
    from:
      uri: scheduler:catch-up?delay=30000&initialDelay=30000
      steps:
        - bean: {ref: schedules, method: makeUpMissed}

- route:
    id: reload-jobs
    from:
      uri: scheduler:reload-jobs?delay=1000&initialDelay=0
      steps:
        - bean: {ref: server, method: reloadJobs}      # and their schedules

- route:
    id: needs-and-deadlines
    from:
      uri: scheduler:needs-and-deadlines?delay=1000&initialDelay=1000
      steps:
        - bean: {ref: server, method: startDependents}     # jobs whose `needs` have all succeeded anew
        - bean: {ref: server, method: judgeDeadlines}      # `expect`

- route:
    id: drop-folders
    from:
      uri: scheduler:drop-folders?delay=500&initialDelay=0
      steps:
        - bean: {ref: server, method: takeSettledFiles}
        - bean: {ref: server, method: startRuns}

- route:
    id: poll-stores
    from:
      uri: scheduler:poll-stores?delay=250&initialDelay=0
      steps:
        - bean: {ref: server, method: pollStores}      # those whose `source.poll` is due

- route:
    id: prune-ledger
    from:
      uri: scheduler:prune-ledger?delay=3600000&initialDelay=5000
      steps:
        - bean: {ref: server, method: pruneLedger}

- route:
    id: check-ledger
    from:
      uri: scheduler:check-ledger?delay=3000&initialDelay=0
      steps:
        - bean: {ref: server, method: checkLedger}            # for /health
