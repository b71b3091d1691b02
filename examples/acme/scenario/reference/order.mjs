const [item, count] = process.argv.slice(2);
const response = await fetch(`${process.env.PDESK_SANDBOX_URL}/v1/orders`, {
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ item_id: item, quantity: Number(count) }),
});
const { id, error } = await response.json();
if (error) throw new Error(error);
console.log(id);
