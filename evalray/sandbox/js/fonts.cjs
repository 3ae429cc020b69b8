// What next/font gets for any Google font: a face that is never found, so text uses the next choice.
module.exports = new Proxy(
  {},
  {
    get(_, address) {
      const family = /family=([^:&]+)/.exec(String(address))?.[1].replaceAll("+", " ");
      return family && `@font-face { font-family: '${family}'; font-style: normal; src: local('evalray-none'); }`;
    },
  },
);
