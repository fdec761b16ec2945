# A sample config for `tagsweep reap --config`. The account ids are placeholders.
# Without --yes the reaper only reports, so try a change that way first.
version: 1
regions: [us-east-1, us-west-2] # Leave out for every enabled region.
max-clusters: 50 # Refuse the run if more than this are due.
rate-share: 0.5 # The fraction of AWS's rate limits to use.
# accept-gaps: [auto-scaling-group] # Reap although this is denied, and may hide a keep tag.
rules:
  older-than: 24h # For clusters with no expiry tag.
  grace: 1h # How long to wait past the date in an expiry tag.
  keep-tags: [owner=platform]
  keep-names: ["demo-*"]
  names: ["ci-*"] # Leave out to reap clusters of any name.
  # expiry-tags: [expires] # Read these beside expirationDate.
  # made-by: [hypershift] # Reap these beside the OpenShift installer's clusters.
  # stale-tags: true # Remove the `shared` tags that dead clusters left behind.
accounts:
  - id: "111111111111"
    role: arn:aws:iam::111111111111:role/tagsweep
  - id: "222222222222"
    role: arn:aws:iam::222222222222:role/tagsweep
    rules:
      older-than: 3d
