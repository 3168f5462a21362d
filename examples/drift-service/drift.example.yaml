every: 1h
concurrency: 2

env:
  PULUMI_BACKEND_URL: s3://example-pulumi-state

stacks:
  - name: billing-prod
    stack: prod
    folder: /srv/infra/billing
    env:
      AWS_PROFILE: billing-prod
      PULUMI_CONFIG_PASSPHRASE: { from: BILLING_PASSPHRASE }

  - name: search-prod
    stack: prod
    git:
      url: git@example.com:example/search.git
      ref: main
      path: infra
      install: npm ci
