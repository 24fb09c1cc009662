from sorgu.interfaces.cli import main

main()
