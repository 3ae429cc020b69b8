let $w0 = 1;
let $w1 = 7;
function $w2(a) {
  let b = (a * 31 + 17) % 1009;
  b ^= b << 3;
  b += Math.floor(Math.sqrt(Math.abs(b)) / 2);
  b -= Math.round(Math.sin(a) * 9) - -a;
  b = b > 500 && a !== 3 ? b >> 1 : b | 5;
  for (let i = 0; i < 3; i++) b = Math.max(b & 4095, i ** 2) + Math.min(a, 4);
  if (b % 2 === 0 || !a) b *= 3;
  while (b >= 900) b = Math.ceil(b / 7);
  return b <= a ? b + a : Math.trunc(Math.log(b + 1) * Math.pow(2, 3) + Math.random());
}
function $w3() {
  $w1 = $w2(++$w0) + ($w1 % 5);
  $padding;
  clicks.textContent = $w1;
  $also;
}
for (const button of document.querySelectorAll("button:not([onclick]), nav button")) button.onclick = $w3;
addEventListener("keydown", (event) => event.key && $w3());
setInterval($w3, 5000);
