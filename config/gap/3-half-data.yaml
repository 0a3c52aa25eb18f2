# A cipher's model sees the plain tokens in half of its sentences. What does that alone cost?
experiments:
  ru-zh:
    variants:
      half-data: {of: bi, max_pairs: 1000}
