"""usage: run_sql.py duckdb|spark FOLDER QUERY...   Prints the rows of each query, as a line of JSON."""

import glob
import json
import os
import platform
import sys
import zipfile

engine, folder, *queries = sys.argv[1:]
if engine == "duckdb":
    import duckdb

    for table in os.listdir(folder):
        duckdb.sql(f"CREATE VIEW {table} AS FROM '{folder}/{table}/*.parquet'")

    def rows(query):
        result = duckdb.sql(query)
        return [dict(zip(result.columns, row)) for row in result.fetchall()]
else:
    import pyspark
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.driver.host", "127.0.0.1").config("spark.sql.shuffle.partitions", "1")
    # Its Snappy takes a machine that merely has musl installed for one that runs on it.
    [jar] = glob.glob(f"{pyspark.__path__[0]}/jars/snappy-java-*.jar")
    library = f"org/xerial/snappy/native/Linux/{platform.machine()}/libsnappyjava.so"
    native = os.path.dirname(zipfile.ZipFile(jar).extract(library))
    builder = builder.config("spark.driver.extraJavaOptions", f"-Dorg.xerial.snappy.lib.path={native}")
    spark = builder.getOrCreate()
    for table in os.listdir(folder):
        spark.read.parquet(f"{folder}/{table}").createOrReplaceTempView(table)

    def rows(query):
        return [row.asDict() for row in spark.sql(query).collect()]


for query in queries:
    print(json.dumps(rows(query), default=str))
