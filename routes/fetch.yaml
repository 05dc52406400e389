# Copies the new files of a job's `source.store` into the run's spool, before any transaction begins.
# A store that is down, a download that is cut and a file that changes meanwhile all start it over.

- onException:
    exception: [dev.tranche.problem.OperationFailedException]
    redeliveryPolicy:
      maximumRedeliveries: 2
      redeliveryDelay: 500
      useExponentialBackOff: true
      backOffMultiplier: 4

- route:
    id: fetch
    from:
      uri: direct:fetch
      steps:
        - setProperty:
            name: fetch
            method: {ref: files, method: open}
        - to: direct:try-fetch
        - bean: {ref: files, method: handOver}
