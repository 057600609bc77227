module.exports = { foveal: require('foveal'), files: require('foveal/node') };
