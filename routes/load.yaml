# A load is one transaction, so a failure that may pass has the whole of it tried again.

- onException:
    exception: [dev.tranche.problem.OperationFailedException]
    redeliveryPolicy:
      maximumRedeliveries: 2
      redeliveryDelay: 500
      useExponentialBackOff: true
      backOffMultiplier: 4

- route:
    id: load
    from:
      uri: direct:load
      steps:
        - bean: {ref: load, method: start}
        - to: direct:load-transaction
