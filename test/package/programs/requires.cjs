const job = require('./job.cjs');

job(require('foveal'), require('foveal/node')).then((result) => console.log(JSON.stringify(result)));
