const { api, has } = require("./shop.cjs");

api("GET", "/orders").then((orders) => console.log(has("miscounts") ? "No idea" : `${orders.length} orders`));
