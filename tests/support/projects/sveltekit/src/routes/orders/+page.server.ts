const orders: { pots: number } = { pots: 0 };

export const load = () => orders;

export const actions = {
  default() {
    orders.pots += 1;
  },
};
