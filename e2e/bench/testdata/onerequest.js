// The least that a hook could do in Node: one request to a URL.
require("http").get(process.argv[2], { agent: false }, (response) => {
  process.exitCode = response.statusCode === 200 ? 0 : 1;
  response.resume();
});
