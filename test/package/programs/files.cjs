module.exports = require('foveal/node');
