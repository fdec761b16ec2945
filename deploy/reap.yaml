# A sample config for `tagsweep reap --config`. The account IDs are placeholders.
# Without --yes the reaper only reports, so try a change that way first.
version: 1
regions: [us-east-1, us-west-2] # Leave this out to reap every enabled region.
max-clusters: 50 # Refuse the run if more clusters than this are due.
rate-share: 0.5 # The fraction of AWS's rate limits to use.
# accept-gaps: [auto-scaling-group] # Reap even if listing this is denied. It may hide a keep tag.
rules:
  older-than: 24h # The age at which a cluster with no expiry tag is due.
  notice: 23h # Announce a due cluster, and destroy it in the run of the next night.
  # owner-tags: [team] # Read the owner from these tags, before owner, user and created-by.
  grace: 1h # How long to wait past the date in an expiry tag.
  keep-tags: [owner=platform]
  keep-names: ["demo-*"]
  names: ["ci-*"] # Leave this out to reap clusters of any name.
  # expiry-tags: [expires] # Read these tags as well as expirationDate.
  # made-by: [hypershift] # Reap these makers' clusters as well as the OpenShift installer's.
  # include: [database, key] # Delete these with a cluster. Otherwise they keep the whole cluster.
  # stale-tags: true # Remove the `shared` tags that deleted clusters left behind.
accounts:
  - id: "111111111111"
    role: arn:aws:iam::111111111111:role/tagsweep
  - id: "222222222222"
    role: arn:aws:iam::222222222222:role/tagsweep
    rules:
      older-than: 3d
