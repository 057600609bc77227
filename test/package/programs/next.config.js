// This only keeps a build from asking the registry about upgrades. foveal needs no setting.
module.exports = { experimental: { agentUpgrade: false } };
