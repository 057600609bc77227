/** Code to start from, by title. */
export const EXAMPLES: Readonly<Record<string, string>> = {
  Ripple: `// Each pixel is fetched from a little to one side.
defineOperation((image, amount) => {
  const wave = image.y.div(9).sin().mul(amount).mul(20);
  return image.sample(image.x.add(wave), image.y);
});
`,
  Edges: `// at() reads a neighbour.
defineOperation((image, amount) => {
  const across = image.at(1, 0).sub(image.at(-1, 0));
  const down = image.at(0, 1).sub(image.at(0, -1));
  return across.pow(2).add(down.pow(2)).sqrt().mul(amount).mul(6);
});
`,
  'Keep the reds': `// A choice is select(), not if.
defineOperation((pixel, amount) => {
  const [red, green] = [pixel.channel(0), pixel.channel(1)];
  const isRed = red.sub(green).gt(amount.mul(120));
  return isRed.select(pixel, pixel.sumChannels().div(3));
});
`,
  'Smooth, but keep edges': `// loop() carries values, as reduce() does.
const steps = { from: -3, to: 3 };

defineOperation((pixel, amount) => {
  const spread = amount.mul(100).add(1).pow(2).mul(-2);
  const [sum, weights] = loop(steps, [0, 0], (carried, dy) =>
    loop(steps, carried, ([sum, weights], dx) => {
      const other = pixel.at(dx, dy);
      const weight = other.sub(pixel).pow(2).sumChannels().div(spread).exp();
      return [sum.add(other.mul(weight)), weights.add(weight)];
    }),
  );
  return sum.div(weights);
});
`,
};
