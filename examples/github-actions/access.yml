# Comments on each pull request with the access that it would change. Copy it to .github/workflows/.
name: Access

on: pull_request

permissions:
  contents: read
  id-token: write
  pull-requests: write

concurrency:
  group: access-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  report:
    # A preview runs the pull request's code with your credentials, so forks get none.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: pulumi/actions@v6

      # A read-only role is enough. Name the one that deploys in the stack config exact-iam:deployers.
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PREVIEW_ROLE_ARN }}
          aws-region: us-east-1

      - name: Report
        id: report
        shell: bash
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          STACK: ${{ vars.PULUMI_STACK }}
        run: |
          preview=0 report=0
          pulumi preview --stack "$STACK" --json --show-sames --show-replacement-steps > preview.json || preview=$?
          npx --no-install exact-iam report preview.json > access.md || report=$?

          # The comment on an earlier commit must not stand for this one.
          if [ ! -s access.md ] || { [ "$preview" -ne 0 ] && [ "$report" -ne 1 ]; }; then
            echo "### Access: not known, because the preview failed. See the job's log." > access.md
            exit 1
          fi
          # 0 is no change of access, and 2 is a change to review.
          [ "$report" -eq 0 ] || [ "$report" -eq 2 ]

      - name: Comment
        if: ${{ !cancelled() && steps.report.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file access.md --edit-last --create-if-none
