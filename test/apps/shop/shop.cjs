const { faults, url = process.env.SHOP_URL, key = process.env.SHOP_KEY } = require("./faults.json");

exports.has = (fault) => faults.includes(fault);
exports.api = async (method, path, body) => {
  const headers = { authorization: `Bearer ${key}` };
  return (await fetch(`${url}/v1${path}`, { method, headers, body: JSON.stringify(body) })).json();
};
