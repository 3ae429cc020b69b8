const orders: { pots: number } = { pots: 0 };

export default defineEventHandler((event) => {
  if (event.method === "POST") {
    orders.pots += 1;
  }
  return orders;
});
