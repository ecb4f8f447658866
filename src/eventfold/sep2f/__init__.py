"""Sep2F as published (Xu et al., NAACL 2024): the arguments of a given trigger, by token linking."""
