from sorgu.evals.cli import main

main()
