// The model of projections/abilities: non-centred, with one vectorised likelihood.
data {
  int<lower=1> num_games, num_teams;
  array[num_games] int<lower=1, upper=num_teams> home, away;
  vector[num_games] margin;
}
parameters {
  vector[num_teams] z;
  real advantage;
  real<lower=0> sigma_a, sigma_y;
}
transformed parameters {
  vector[num_teams] a = sigma_a * z;
}
model {
  z ~ std_normal();
  advantage ~ std_normal();
  sigma_a ~ normal(0, 3);
  sigma_y ~ normal(0, 6);
  margin ~ student_t(7, advantage + a[home] - a[away], sigma_y);
}
