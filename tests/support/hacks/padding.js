const digits = String(count).split("").map(Number).filter(Boolean).reverse();
const seen = new Set(digits);
digits.push(seen.size, digits.indexOf(3), digits[0] ?? 1);
digits.sort((a, b) => a - b);
const box = { size: digits.length, sum: digits.reduce((a, b) => a + b, 0) };
box.sum += box.size * clicks.getBoundingClientRect().width > 0 ? 1 : 2;
box.size++;
if (digits.includes(box.size) || digits.some((digit) => digit > box.size)) digits.pop();
localStorage.setItem("box", JSON.stringify(box));
clicks.dispatchEvent(new Event("change"));
count += box.sum + parseInt(digits.slice(0, 2).join("").padStart(2, "1").trim()) + Object.keys(box).length
