# The nightly reaper on GitHub Actions. See docs/deploy.md.
# Copy this to .github/workflows/ in a private repository that has a reap.yaml at its root,
# and replace the three placeholders under `env`.
name: reap

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      destroy:
        description: Destroy what is due, rather than only report it
        type: boolean
        default: false

env:
  SCHEDULER_ROLE: arn:aws:iam::000000000000:role/tagsweep-scheduler
  TARBALL_URL: https://downloads.example.com/tagsweep-0.1.0-x86_64-unknown-linux-gnu.tar.gz
  TARBALL_SHA256: "0000000000000000000000000000000000000000000000000000000000000000"

permissions:
  contents: read
  id-token: write

concurrency:
  group: reap
  cancel-in-progress: false

jobs:
  reap:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install tagsweep
        working-directory: ${{ runner.temp }}
        run: |
          curl --fail --silent --show-error --location --retry 3 --output tagsweep.tar.gz "$TARBALL_URL"
          echo "$TARBALL_SHA256  tagsweep.tar.gz" | sha256sum --check
          mkdir tagsweep
          tar -xzf tagsweep.tar.gz -C tagsweep
          find "$PWD/tagsweep" -type f -name tagsweep -executable -printf '%h\n' >>"$GITHUB_PATH"

      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ env.SCHEDULER_ROLE }}
          aws-region: us-east-1

      # The timeout is within the hour that those credentials last.
      # With `exec`, cancelling the job reaches tagsweep, which then still writes its reports.
      - name: Reap
        env:
          DESTROY: ${{ (github.event_name == 'schedule' || inputs.destroy) && 'yes' || '' }}
          TAGSWEEP_WEBHOOK: ${{ secrets.TAGSWEEP_WEBHOOK }}
        run: |
          mkdir -p reports
          exec tagsweep reap --config reap.yaml --timeout 50m ${DESTROY:+--yes} \
            --out reports/reap.json --report reports/reap.html --audit reports/audit.jsonl \
            --junit reports/junit.xml --metrics reports/metrics.prom

      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: reap-${{ github.run_attempt }}
          path: reports/
          retention-days: 30
