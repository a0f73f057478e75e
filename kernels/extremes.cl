int least = 65535, most = 0;
for (int tap = 0; tap < TAPS(0); tap++) {
    const int word = IN16(0, tap, 0);
    least = min(least, word);
    most = max(most, word);
}
OUT16(0, 0, 0, least);
OUT16(1, 0, 0, most);
